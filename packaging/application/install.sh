#!/bin/sh
# Puts the Curlsmith in this folder into your desktop's menu and ~/.local/bin. `--remove` takes it out again.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/curlsmith
entry=$data/applications/curlsmith.desktop
icon=$data/icons/hicolor/scalable/apps/curlsmith.svg

case "$*" in
"")
    mkdir -p "${link%/*}" "${entry%/*}" "${icon%/*}"
    ln -sf "$here/curlsmith" "$link"
    cp "$here/curlsmith.svg" "$icon"
    # A desktop's PATH may lack ~/.local/bin. The entry's format unescapes a path twice.
    program=$(printf '%s' "$here/curlsmith" | sed -e 's/[\\"`$]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
    { grep -v '^Exec=' "$here/curlsmith.desktop" && printf 'Exec="%s"\n' "$program"; } >"$entry"
    printf 'Curlsmith is in your menu and at %s. Leave this folder where it is.\n' "$link"
    ;;
--remove)
    if [ "$(readlink "$link")" = "$here/curlsmith" ]; then rm "$link"; fi
    rm -f "$entry" "$icon"
    echo "Curlsmith is out of your menu. Your tools and keys are untouched."
    ;;
*)
    echo "Usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac
