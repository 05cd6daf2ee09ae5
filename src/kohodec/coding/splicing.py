"""Makes a page that lies between two codings of it, from their tiles and without encoding."""

from kohodec.coding.distortion import page_distortion
from kohodec.coding.layout import parse_layout
from kohodec.coding.page_decoder import decode_page
from kohodec.coding.page_encoder import CodedPage, PageEncoder
from kohodec.container.pages import StoredPage, pack_page


def spliced(
    encoder: PageEncoder, first: CodedPage, second: CodedPage, share: float, measure: bool
) -> CodedPage | None:
    """Return a photo with about `share` of its tiles from `second`, if it has tiles enough."""
    recipe, description = encoder.recipe, first.description
    are_alike = description == second.description and first.needs_network and second.needs_network
    if recipe.lossy is None or encoder.is_graphic or not are_alike:
        return None
    layout = parse_layout(description, encoder.page.shape, recipe.dtype, len(first.tiles))
    if len(layout.boxes) == 1:
        return None
    boxes = min(max(round(share * len(layout.boxes)), 1), len(layout.boxes) - 1)
    cut = boxes * len(layout.planes)
    page = CodedPage(description, second.tiles[:cut] + first.tiles[cut:], is_exact=False)
    if not measure:
        return page
    # The errors of tiles do not just add up, since the seams between them are mended.
    data = b"".join(pack_page(0, description, page.tiles))
    stored = StoredPage(data, 0, len(data), 0)
    decoded = decode_page(stored, layout, recipe.lossy.network, encoder.threads)
    distortion = page_distortion(encoder.page, decoded, recipe.alpha, recipe.span)
    return page._replace(distortion=distortion)
