"""Making a store, in either database."""

from contextlib import ExitStack

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from moot.decision_graph.memory import SqlMemory
from moot.decision_graph.schema import tables
from moot.decision_graph.store.journal import SqlJournal
from moot.models.config import DecisionGraph
from support.stored import child


def test_a_new_store_has_the_tables_and_the_format_that_the_code_expects(store):
    with store.reading() as db:
        context = MigrationContext.configure(db, opts={"version_table": tables.VERSION_TABLE})
        assert context.get_current_revision() == tables.FORMAT
        changes = compare_metadata(context, tables.metadata)
        # The full-text index is each database's own, and so is not among the shared tables.
        assert [change for change in changes if not change[1].name.startswith("words")] == []


def test_four_processes_share_a_store_from_its_creation(store, where):
    code = """
        from moot.decision_graph.memory import SqlMemory
        from moot.models.config import DecisionGraph
        import moot.decision_graph.migrations
        print("ready", flush=True)
        input()
        print(journal.begin(sys.argv[2], started("the same request")))
        for n in range(25):
            name = f"{sys.argv[2]}-{n}"
            journal.begin(name, started(name))
            SqlMemory(store, None, DecisionGraph()).remember(decision(name))
            journal.append(name, [entry(1, Ended(status="complete"))])
            journal.release(name)
            assert "interrupted" not in [row.status for row in journal.runs(8)]
        print("done", flush=True)
        input()
    """
    with ExitStack() as stack:
        processes = [stack.enter_context(child(where, code, name, warm=True)) for name in "abcd"]
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * 4
        for process in processes:
            print(file=process.stdin, flush=True)
        assert len({process.stdout.readline() for process in processes}) == 1
        assert [process.stdout.readline() for process in processes] == ["done\n"] * 4
    assert SqlMemory(store, None, DecisionGraph()).count() == 100
    assert len(SqlJournal(store).runs(1000)) == 101
