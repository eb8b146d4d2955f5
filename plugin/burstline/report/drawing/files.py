"""A report as the bytes of a page or of a figure."""

from burstline.domain.charting import PX_PER_INCH, USUAL_FIGURE, FigureOptions
from burstline.report.document import Report
from burstline.report.drawing import html, svg

_POINTS_PER_PX = 72 / PX_PER_INCH  # The converter takes one unit for a point.
_PRINT_DPI = 300
_ROUNDING_UP = 1.00001  # It would cut 1799.9999 pixels down to 1799.


def file_bytes(report: Report, ending: str, options: FigureOptions = USUAL_FIGURE) -> bytes:
    """`ending` is .html, .htm, .svg, .png or .pdf."""
    if ending.startswith(".htm"):
        return html.render(report, options).encode()
    if ending == ".svg":
        return svg.render(report, options).encode()
    import vl_convert

    if ending == ".pdf":
        return vl_convert.svg_to_pdf(str(svg.render(report, options, _POINTS_PER_PX)))
    if options.size and options.size.unit != "px":
        in_points = str(svg.render(report, options, _POINTS_PER_PX))
        return vl_convert.svg_to_png(in_points, scale=_ROUNDING_UP, ppi=_PRINT_DPI)
    # Pixels that were asked for are exact. Otherwise twice as many keep text sharp.
    return vl_convert.svg_to_png(str(svg.render(report, options)), scale=1 if options.size else 2)
