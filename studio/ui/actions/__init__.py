"""What the user can ask of the window, and the menus, toolbar and palette that offer it."""
