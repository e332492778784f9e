"""An image that an API sent."""

from PySide6.QtCore import QMargins, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from studio.ui.theme import MARGIN


class Picture(QWidget):
    """Shows its image centred, and smaller if it would not fit."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def set_image(self, image: QImage) -> None:
        self.image = image
        self.setAccessibleName(f"The reply, an image of {image.width()} by {image.height()} pixels")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.rect() - QMargins(MARGIN, MARGIN, MARGIN, MARGIN)
        place = QRect()
        place.setSize(
            self.image.size().scaled(room.size().boundedTo(self.image.size()), Qt.AspectRatioMode.KeepAspectRatio)
        )
        place.moveCenter(room.center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)
