"""Composes pictures: labelled contact sheets of screenshots, and the stores' promotional tile."""

from itertools import batched

from PIL import Image, ImageDraw, ImageFont

from whosees.desktop.extension import EXTENSION_DIRECTORY

# By width name: the columns and rows of a sheet, and the size of a cell in pixels.
SHEET_LAYOUTS = {"wide": (2, 2, (960, 720)), "narrow": (5, 1, (380, 1400))}
LABEL_HEIGHT, GAP = 26, 8
TILE_SIZE = (440, 280)


def save_contact_sheets(directory):
    """Save sheets of the screenshots in `directory`, for each width and color scheme."""
    for width_name, (column_count, row_count, (cell_width, cell_height)) in SHEET_LAYOUTS.items():
        step_x, step_y = cell_width + GAP, cell_height + LABEL_HEIGHT
        for scheme in ("light", "dark"):
            paths = sorted(directory.glob(f"{width_name}-{scheme}-*.png"))
            for number, sheet_paths in enumerate(batched(paths, column_count * row_count, strict=False), 1):
                sheet = Image.new("RGB", (column_count * step_x, row_count * step_y), "gray")
                for index, path in enumerate(sheet_paths):
                    x, y = index % column_count * step_x, index // column_count * step_y
                    image = Image.open(path)
                    image.thumbnail((cell_width, image.height), Image.Resampling.LANCZOS)
                    sheet.paste(
                        image.crop((0, 0, cell_width, min(image.height, cell_height))), (x, y + LABEL_HEIGHT)
                    )
                    ImageDraw.Draw(sheet).text((x + 4, y + 2), path.stem, "white", ImageFont.load_default(18))
                sheet.save(directory / f"sheet-{width_name}-{scheme}-{number}.png")


def save_promotional_tile(directory):
    """Save the small promotional tile that the Chrome Web Store requires in `directory`."""
    tile, icon = Image.new("RGB", TILE_SIZE, "#eef6f6"), Image.open(EXTENSION_DIRECTORY / "icons/128.png")
    icon = icon.convert("RGBA")
    tile.paste(icon, ((tile.width - icon.width) // 2, 40), icon)
    ImageDraw.Draw(tile).text((tile.width / 2, 215), "whosees", "#0d6a6e", ImageFont.load_default(52), "mm")
    tile.save(directory / "store-tile.png", optimize=True)
