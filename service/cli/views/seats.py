"""The seats, their health and their record, for a person at a terminal."""

from typing import Any

from ....deliberation.render.cost import price
from ....models.api import answers
from ....models.base import plural
from .screen import grid, listing, say


def show_setup(answer: dict[str, Any]) -> None:
    say(f"Wrote {answer['config']}", "bold")
    listing("Found", answer["found"])
    listing("The panel", answer["seats"])
    listing("Not carried over", answer.get("not_carried", []), "yellow")
    listing("Note", answer["notes"], "yellow")
    if answer["seats"]:
        say("\nCheck it with `moot doctor --live`.")
    say("\nTo register moot with your client:")
    for client, line in answer["registration"].items():
        say(f"\n{client}", "bold")
        say(line)


def show_health(answer: answers.Checkup) -> None:
    seats = answer["seats"]
    say(f"Config: {answer['config'] or 'none'}\nStore: {answer['store']}\n")
    columns = ("adapter", "model", "role", "billing")
    grid(
        ["Seat", *map(str.title, columns), "State"],
        ([s["name"], *(s.get(column) or "-" for column in columns), _state(s)] for s in seats),
    )
    writer = next(
        (s["name"] for s in seats if s["synthesizer"]), "a seat that voted for the winner"
    )
    say(f"\nSynthesizer: {writer}")
    listing("Addresses", (f"{s['name']}: {s['address']}" for s in seats if "address" in s))
    problems = [f"{seat['name']}: {seat['problem']}" for seat in seats if seat["problem"]]
    listing("Problems", [*answer["problems"], *problems], "red")
    listing("Warnings", dict.fromkeys(w for s in seats for w in s.get("warnings", [])), "yellow")
    if any(seat["ok"] and not seat.get("checked") for seat in seats):
        say("\nNo login, key or model was tried. `moot doctor --live` tries them.")
    if answer["demo"]:
        say("\nNo seat is configured, so this is the demonstration panel. Run `moot init`.")


def _state(seat: answers.SeatHealth) -> str:
    if not seat["ok"]:
        return f"cannot serve ({seat['reason']})"
    return f"answered in {seat['latency_ms']} ms" if "latency_ms" in seat else "not checked"


def show_models(answer: answers.Catalogue | answers.AdapterCatalogue) -> None:
    if "adapter" in answer:
        say(f"{answer['adapter']}: the default is {answer['recommended_default'] or 'not set'}.")
        listing("In the registry", (model["id"] for model in answer["models"]))
    else:
        columns = ("name", "adapter", "model", "role", "problem")
        rows = ([seat.get(column) or "-" for column in columns] for seat in answer["seats"])
        grid(["Seat", *map(str.title, columns[1:])], rows)
        for name, entries in answer["models"].items():
            listing(f"{name}, in the registry", (model["id"] for model in entries))
        say(f"\nRoles: {', '.join(answer['roles'])}\nAdapters: {', '.join(answer['adapters'])}")
    for served in answer.get("providers", []):
        listing(f"{served['provider']} serves", served["models"] or [served["error"] or "nothing"])


def show_stats(answer: answers.Quality) -> None:
    since = f" since {answer['since']}" if answer["since"] else ""
    say(f"From {plural(answer['runs'], 'run')}{since}.", "bold")
    seats = {
        f"{name} [stand-in]" if "stand_in" in row else name: row
        for name, row in answer["models"].items()
    }
    if not seats:
        return
    say()
    grid(
        ["Seat", "Answers", "Ballots", "Faults", "Median", "Cost"],
        (
            [
                name,
                _rate(row["answers"]),
                _rate(row["ballots"]),
                ", ".join(f"{reason} {n}" for reason, n in row["faults"].items()) or "-",
                "-" if row["median_latency_ms"] is None else f"{row['median_latency_ms']:,} ms",
                price(row["usd"], more=bool(row["unpriced_calls"])),
            ]
            for name, row in seats.items()
        ),
    )
    say()
    record = ("gave_way", "sided_with_team", "proved_right")
    grid(
        ["Seat", "Gave way", "Sided with the team", "Proved right"],
        ([name, *(_rate(row[key]) for key in record)] for name, row in seats.items()),
    )
    listing(
        "Agreed blind",
        (
            f"{' and '.join(pair['seats'])}: {_rate(pair['agreed_blind'])}"
            + (", nearly one voice" if pair["one_voice"] else "")
            for pair in answer["pairs"]
        ),
    )
    listing(
        "Often without a ballot",
        (row["model"] for row in answer.get("problem_models", [])),
        "yellow",
    )


def _rate(rate: answers.Rate) -> str:
    share = "" if rate["rate"] is None else f" ({rate['rate']:.0%})"
    return f"{rate['count']} of {rate['of']}{share}" if rate["of"] else "-"
