from .core import Case, Category, Indices, Operator, Same, Tensor, Via
from .core.shapes import MATRIX


class Mine(Category):
    """A user's own cases."""

    absent = Operator(nd="no_such_operator", cases=[Case(Tensor(4))])
    add = Operator(nd="elemwise_add", cases=[Case(MATRIX, MATRIX, out=Same(0))], version=2)
    broken = Operator(nd="dot", cases=[Case(Tensor(2, 3), Tensor(2, 3))])
    sort = Operator(nd="sort", np="sort", cases=[Case(Tensor(64, 64))])
    take = Operator(
        nd="take",
        np=Via("take", lambda data, rows: Case(data, rows, axis=0)),
        aliases=["nd.rows"],
        backward=True,
        cases=[Case(Tensor(64, 8), Indices(16, below=64)).only_in("nd").only_on(">=1.7", "it")],
    )
