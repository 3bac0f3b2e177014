"""Scripted replies for the role-play teams and the three companies, and a PDF to review."""

import json

from tests.support.teams import schema_of

MARKUP = '<img src=x onerror="alert(1)"> & </script>'
GAME = """\
function newGame() { return { score: 0, over: false, x: 50 }; }
function update(state, keys, seconds) { state.x += keys.right * 100 * seconds; state.score += seconds; }
function draw(state) { drawArt("player", state.x, 50, 40); }
"""
FIELDS = {
    "task": "Scripted: plan a week of baking. " + "Mind the flour and the oven, too. " * 9,
    "client": "Baker",
    "expert": "Analyst",
    "parts": ["Count", "Plan"],
    "clients": ["Baker", "Baker", "Farmer"],
    "experts": ["Analyst", "Cook"],
    "domains": ["Finance"],
    "languages": ["Python"],
    "tasks": ["Scripted: count the loaves", "Scripted: price the rolls", f"Scripted: {MARKUP}"],
    "notes": "Scripted note. " * 59,
    "summary": "Scripted summary.",
    "strengths": ["It is short."],
    "weaknesses": ["It has no baseline."],
    "questions": ["Why?"],
    "score": 2,
    "assessment": "Scripted: they agree.",
    "changes": ["Add a baseline."],
    "recommendation": "major revision",
    "search": "soy candles",
    "pages": [{"url": "https://made-up.example/"}, {"url": "https://wax.example/prices"}],
    "customers": "Scripted home workers.",
    "needs": ["Calm"],
    "difference": "Small batches.",
    "risks": ["Postage"],
    "name": "Wick & <b>Wax</b>",
    "tagline": MARKUP,
    "about": "Scripted candles, poured by hand.",
    "announcement": "We are open.",
    "colour": "green",
    "currency": "$",
    "products": [
        {"name": MARKUP, "description": "Smells of pine.", "price": 12.5},
        {"name": "Dusk", "description": "Smells of smoke.", "price": 9},
    ],
    "title": "Scripted <b>bee</b>",
    "player": "a bee",
    "prize": "pollen",
    "hazard": MARKUP,
    "rules": "Fly right.",
    "background": "sky",
    "things_come_from": "above",
    "pace": "steady",
    "shapes": [
        {"shape": "oval", "colour": "gold", "x": 50, "y": 50, "width": 80},
        {"shape": "star", "colour": "black", "x": 50, "y": 50, "width": 40},
    ],
}


def reply(request, game=GAME, **fields):
    """Answers by the shape that is asked for. An instructor is done after one instruction."""
    if (schema := schema_of(request)) is None:
        return f"```js\n{game}```"
    known = FIELDS | {"done": True, "instruction": "List the costs.", "solution": "Flour and heat."} | fields
    return json.dumps({name: known[name] for name in schema["properties"]})


def pdf(*pages):
    """Each page is one line of Latin text."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    objects.append("<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>")
    for at, text in enumerate(pages):
        drawn = f"BT /F1 9 Tf 40 700 Td ({text}) Tj ET"
        page = "/Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>"
        objects += [f"<<{page}/Contents {5 + 2 * at} 0 R>>", f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream"]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()
