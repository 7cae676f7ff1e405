"""What records call their parts and their statuses, in the common languages and house styles.

Every entry is written as `folded` leaves it. To teach moot another heading, add it to its row.
"""

# ruff: noqa: RUF001

import re
import unicodedata
from typing import Literal

Part = Literal["status", "date", "context", "options", "decision", "why", "links"]

_ENGLISH: dict[Part, str] = {
    "status": "status, state, decision status, current status",
    "date": "date, decision date, date decided, decided on, created, last updated",
    "context": """context, context and problem statement, problem, problem statement, background,
        issue, motivation""",
    "options": """considered options, options, options considered, alternatives, other options,
        alternatives considered, considered alternatives, rejected alternatives,
        rejected options""",
    "decision": """decision, decisions, decision outcome, outcome, proposal, what, the decision,
        our decision, final decision, what we decided, resolution, solution, chosen solution,
        proposed solution, conclusion, recommendation""",
    "why": "why, rationale, justification, reasoning, reasons, decision rationale",
    "links": "links, related, related decisions, related adrs, see also",
}
_EUROPEAN: dict[Part, str] = {
    "status": "statut, etat, estado, situacao, stato, zustand, статус",
    "date": "datum, fecha, data, дата",
    "context": """contexte, contexte et enonce du probleme, probleme, kontext, problemstellung,
        kontext und problemstellung, contexto, contesto, контекст""",
    "options": """options envisagees, options considerees, alternatives considerees, alternativen,
        alternatives envisagees, optionen, betrachtete optionen, betrachtete alternativen, opciones,
        opciones consideradas, alternativas, alternativas consideradas, opcoes consideradas,
        opzioni considerate, alternatieven, варианты, альтернативы""",
    "decision": """resultat de la decision, solution retenue, solution choisie, entscheidung,
        beschluss, ergebnis der entscheidung, entscheidungsergebnis, resultado de la decision,
        decisao, resultado da decisao, decisione, besluit, beslissing, decyzja, решение,
        proposition, propositions""",
    "why": "pourquoi, begrundung, justificacion, justificativa, motivazione, обоснование",
    "links": "liens, decisions associees, enlaces, ссылки",
}
_ASIAN: dict[Part, str] = {
    "status": "状态, 狀態, ステータス, 状態, 상태",
    "date": "日期, 日付, 날짜",
    "context": "背景, 上下文, コンテキスト, 배경, 맥락",
    "options": "备选方案, 选项, 選択肢, 代替案, 대안",
    "decision": "决策, 决定, 決策, 決定, 決定事項, 결정",
    "why": "理由, 根拠, 근거",
    "links": "相关决策, 関連",
}
_STATUSES = {
    **{word: word for word in ("approved", "adopted", "decided", "active", "final", "on hold")},
    "accepted": """accepted, agreed, accepte, acceptee, adopte, adoptee, approuve, approuvee,
        valide, validee, akzeptiert, angenommen, beschlossen, entschieden, aceptado, aceptada,
        aprobado, aprobada, aceito, aceita, aprovado, aprovada, accettato, accettata, geaccepteerd,
        zaakceptowany, принято, принят, 已接受, 已采纳, 已批准, 接受, 承認, 採用, 승인, 채택""",
    "implemented": "implemented, done, complete, completed, implemente, umgesetzt, implementado",
    "proposed": """proposed, propose, proposee, en cours, vorgeschlagen, propuesto, propuesta,
        proposto, proposta, voorgesteld, предложено, 提议, 提案, 未承認, 承認待ち, 제안""",
    "draft": "draft, brouillon, entwurf, borrador, rascunho, черновик, 草案, 草稿",
    "rejected": """rejected, rejete, rejetee, refuse, abgelehnt, rechazado, rechazada, rejeitado,
        rejeitada, rifiutato, afgewezen, отклонено, 拒绝, 却下, 不採用, 거부""",
    "deprecated": "deprecated, obsolete, deprecie, veraltet, obsoleto, устарело, 废弃, 非推奨",
    "superseded": """superseded, superceded, replaced, remplace, remplacee, ersetzt, abgelost,
        reemplazado, reemplazada, substituido, substituida, sostituito, vervangen, заменено, 取代,
        置換, 대체""",
}

SUPERSEDED_BY = (
    r"super[sc]eded(?:[ _-]by)?|replaced by|remplacée? par|(?:ersetzt|abgelöst) durch"
    r"|(?:reemplazad|sustituid|substituíd)[oa] por|sostituit[oa] da|vervangen door|заменено"
)
SUPERSEDES = r"super[sc]edes|replaces|remplace|ersetzt|reemplaza a|substitui|sostituisce|заменяет"
CHOSEN = (
    r"chosen\s+options?|(?:option|solution) (?:choisie|retenue)|gewählte (?:option|alternative)"
    r"|opción (?:elegida|seleccionada)|opção escolhida|opzione scelta|выбранный вариант"
)
BECAUSE = r"because|parce qu[e'’]|car(?= (?:ce|il|elle|l[ea]|nous))|weil|porque|perché|потому что"
NOT = ("not", "non", "pas", "nicht", "no", "nao", "не")


def folded(text: str) -> str:
    """Its words alone, in lower case and without accents, numbers or asides in brackets."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"\([^()]*\)", "", bare)))


def _listed(row: str) -> list[str]:
    return [folded(entry) for entry in row.split(",")]


PARTS: dict[str, Part] = {
    name: part
    for table in (_ENGLISH, _EUROPEAN, _ASIAN)
    for part, row in table.items()
    for name in _listed(row)
}
DAY_FIRST = {name for row in _EUROPEAN.values() for name in _listed(row)} - {"data"}
"""A record with one of these headings writes the day before the month."""
STATUSES = {word: status for status, row in _STATUSES.items() for word in _listed(row)}
STATUS = re.compile(
    # Chinese, Japanese and Korean join a word to what is around it.
    "|".join(word if word >= "\u3000" else rf"\b{word}\b" for word in sorted(STATUSES)[::-1])
)
