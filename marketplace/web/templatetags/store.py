from django import template

from agents_runtime.core.money import format_usd

register = template.Library()
register.filter("usd", format_usd)


@register.filter
def usd_in_column(micros: int) -> str:
    """With all six decimals, so that the points line up."""
    dollars, _, decimals = format_usd(micros).partition(".")
    return f"{dollars}.{decimals:0<6}"


@register.filter
def signed_usd(micros: int | None) -> str:
    if not micros:
        return ""
    return f"+{format_usd(micros)}" if micros > 0 else f"\N{MINUS SIGN}{format_usd(-micros)}"


@register.filter
def in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
