"""A long, untidy debate among scripted seats, for the viewer's tests and its screenshot."""

from support.doors import deliberate
from support.panel import Http, Say, vote

QUESTION = "Should the billing worker move from polling the jobs table to a message queue?"
QUEUE, POLL, OUTBOX = "Move to a queue", "Keep polling", "Use an outbox"
WORKER = """\
def poll(db):
    while True:
        for job in db.query("SELECT * FROM jobs WHERE done = false"):
            charge(job.customer, job.amount)
            db.execute("UPDATE jobs SET done = true WHERE id = ?", job.id)
        sleep(5)
"""

_DOUBLE_CHARGE = """\
## The real fault is not the transport

The worker charges first and marks the job afterwards
[worker.py:4 "charge(job.customer, job.amount)"].
A crash between the two **charges the customer twice**, and a queue would only redeliver sooner.

1. Write the job and its event in one transaction.
2. Relay the events to whichever transport we like.
3. Send the job's id as an idempotency key.

```python
with db.transaction():
    db.insert("outbox", kind="charge", key=job.id, payload=job.as_json(), attempts=0, due=now())
```
"""
_LATENCY = """\
Every job waits for the next poll [worker.py:6 "sleep(5)"], and the scan grows with the table.

| | Polling | Queue | Outbox |
|---|--:|--:|--:|
| Wait | up to 5 s | under 1 s | under 1 s |
| New services | 0 | 1 | 0 to 1 |

A queue gives us retries, back-off and dead letters that we would otherwise write ourselves.
"""
_CAUTION = """\
Nothing here shows that five seconds matters to a customer. Rows are already locked
[worker.py:3 "FOR UPDATE SKIP LOCKED"], so a second worker is safe.

> The cheapest service to run is the one that we never deploy.

"""
_CAUTION += "A broker is one more thing to patch, watch and be woken by. " * 30
_KEY = {"text": "Send an idempotency key with every charge.", "blocking": True}
_ALERT = {"text": "Alert when the oldest unsent event is a minute old."}
_SUMMARY = """{
  "consensus": "The double charge matters more than the transport. An outbox closes that gap.",
  "key_agreements": ["A crash can charge a customer twice today.", "Charges must be idempotent."],
  "key_disagreements": ["Whether a five-second wait is worth a relay."],
  "final_recommendation": "Add the idempotency key first, then the outbox."
}"""


async def showcase(panel):
    """Holds the debate, and returns the config and the result."""
    project = panel.folder / "billing"
    project.mkdir()
    (project / "worker.py").write_text(WORKER)

    def says(option, argument, why, **more):
        return vote(option, argument, usage=(5200, 640), rationale=why, **more)

    outbox = says(OUTBOX, _DOUBLE_CHARGE, "It ends the double charge.", conditions=[_KEY])
    queue = says(QUEUE, _LATENCY, "Retries and dead letters come with it.", confidence=0.8)
    poll = says(POLL, _CAUTION, "An idempotency key fixes the double charge with no new parts.")
    persuaded = "A queue alone would still charge twice, so I now back the outbox.\n\n"
    convert = says(
        OUTBOX, persuaded + _LATENCY, "It is a safe path to a queue.", conditions=[_ALERT]
    )
    panel.script(
        architect=outbox,
        builder=[queue, says("move to a queue.", _LATENCY, "It is the usual tool."), convert],
        operator=[
            poll,
            Http(429, "Rate limit reached."),
            says(OUTBOX, persuaded, "No broker yet."),
        ],
        reviewer=[queue, outbox],
        skeptic=poll,
    )
    panel.script("summary", architect=Say(_SUMMARY, usage=(9000, 300)))
    config = panel.config(seat={"price": {"input": 3, "output": 15}})
    return config, await deliberate(config, QUESTION, working_directory=str(project))
