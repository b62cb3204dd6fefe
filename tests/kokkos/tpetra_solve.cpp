// Solves a one-dimensional Poisson problem by conjugate gradients, with Tpetra and Belos.
#include <BelosPseudoBlockCGSolMgr.hpp>
#include <BelosTpetraAdapter.hpp>
#include <Tpetra_Core.hpp>
#include <Tpetra_CrsMatrix.hpp>
#include <cstdio>

using Map = Tpetra::Map<>;
using Matrix = Tpetra::CrsMatrix<>;
using Vectors = Tpetra::MultiVector<>;
using Operator = Tpetra::Operator<>;
using Index = Map::global_ordinal_type;
using Teuchos::rcp;
using Teuchos::tuple;

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
    Tpetra::ScopeGuard scope(&argc, &argv);
    const Index size = 200;
    auto map = rcp(new Map(size, 0, Tpetra::getDefaultComm()));
    auto matrix = rcp(new Matrix(map, 3));
    for (Index row = map->getMinGlobalIndex(); row <= map->getMaxGlobalIndex(); row++)
        for (Index column = row - 1; column <= row + 1; column++)
            if (column >= 0 && column < size)
                matrix->insertGlobalValues(row, tuple(column), tuple(column == row ? 2.0 : -1.0));
    matrix->fillComplete();

    auto solution = rcp(new Vectors(map, 1)), load = rcp(new Vectors(map, 1));
    load->putScalar(1);
    auto problem = rcp(new Belos::LinearProblem<double, Vectors, Operator>(matrix, solution, load));
    problem->setProblem();
    Belos::PseudoBlockCGSolMgr<double, Vectors, Operator> solver(problem, Teuchos::parameterList());
    bool converged = solver.solve() == Belos::Converged;
    std::printf("%d iterations\n", solver.getNumIters());
    return converged ? 0 : 1;
}
