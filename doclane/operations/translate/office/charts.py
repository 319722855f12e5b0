"""The names of a chart's series and categories, as the chart stores them beside its workbook."""

from doclane.converters.common.archive import Node, local_name

_NAMES = (
    *(f".//{{*}}{holder}//{{*}}v" for holder in ("strCache", "multiLvlStrCache", "strLit")),
    *(".//{*}dlblRangeCache//{*}v", ".//{*}tx/{*}v", ".//{*}trendline/{*}name"),
    *(".//{*}strDim//{*}pt", ".//{*}txData/{*}v"),  # waterfalls, treemaps and other newer kinds
)


def chart_names(root: Node) -> list[Node]:
    if local_name(root) != "chartSpace":
        return []
    return [node for path in _NAMES for node in root.iterfind(path) if node.text]
