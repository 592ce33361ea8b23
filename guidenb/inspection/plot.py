"""`plot_terms`."""

from typing import TYPE_CHECKING, Any

from guidenb.extras import needing
from guidenb.inspection.bayes import Bayes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Matplotlib's own font has no Japanese or Chinese; it takes each glyph from the first that does.
_WIDE_FONTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "IPAexGothic", "Microsoft YaHei")


def plot_terms(model: Any, *, terms_per_class: int = 8, ax: "Axes | None" = None) -> "Axes":
    """Draw each class's most telling terms against the classes. Needs the "plot" extra.

    Parameters
    ----------
    model : PageTypeClassifier or the two-step pipeline
        Fitted.
    terms_per_class : int, default=8
        The most rows for one class.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure of a fitting size.
    """
    with needing("plot"):
        from matplotlib import font_manager, pyplot
    bayes = Bayes.of(model)
    columns = [column for some in bayes.telling_terms(terms_per_class).values() for column in some]
    if not columns:
        raise ValueError(
            "No term sets one class apart from all the others, so there is no picture."
        )
    if ax is None:
        size = (5 + 0.5 * len(bayes.classes), 1.8 + 0.25 * len(columns))
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
    installed = font_manager.get_font_names()
    fonts = ["sans-serif", *(font for font in _WIDE_FONTS if font in installed)]
    text: dict[str, Any] = {"fontfamily": fonts, "parse_math": False}  # "$5 to $9" is no formula.
    image = ax.imshow(bayes.chances[:, columns].T, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    terms = [bayes.terms[column] for column in columns]
    ax.set_yticks(range(len(terms)), [t[:40] + "…" * (len(t) > 40) for t in terms], **text)
    ax.set_xticks(
        range(len(bayes.classes)), map(str, bayes.classes), rotation=45, ha="right", **text
    )
    ax.figure.colorbar(image, ax=ax, label="Chance that a page shows the term")
    return ax
