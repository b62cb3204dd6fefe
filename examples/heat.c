/* The steady temperature of a heated plate, by conjugate gradients on several threads.
 *
 *     KOKKOS_TOOLS_LIBS='timer;trace' ./heat
 *
 * Regions and laps give the call tree. A section that all threads share gives the time they wait
 * for each other. */
#include <lapse/lapse.h>

#include <math.h>
#include <pthread.h>
#include <stdio.h>

enum {
    POINTS = 400, /* along each edge, inside a border held at zero */
    THREADS = 2,
    MOST_ITERATIONS = 5000
};

typedef double grid[POINTS + 2][POINTS + 2];
static grid temperature, residual, direction, response;

static struct worker {
    pthread_t thread;
    int first_row, end_row;
    double share; /* of the sum in progress */
} workers[THREADS];

static pthread_barrier_t barrier;
static lapse_section *waiting;

#define EACH_POINT(worker, i, j)                                                                   \
    for (int(i) = (worker)->first_row; (i) < (worker)->end_row; (i)++)                             \
        for (int(j) = 1; (j) <= POINTS; (j)++)

static void wait_for_all(void) {
    lapse_section_start(waiting);
    pthread_barrier_wait(&barrier);
    lapse_section_stop(waiting);
}

static double dot(struct worker *worker, grid a, grid b) {
    LAPSE_REGION("dot product");
    double share = 0, sum = 0;
    EACH_POINT (worker, i, j)
        share += a[i][j] * b[i][j];
    worker->share = share;
    wait_for_all();
    for (int other = 0; other < THREADS; other++)
        sum += workers[other].share;
    wait_for_all();
    return sum;
}

static void add_scaled(const struct worker *worker, grid to, grid a, double scale, grid b) {
    LAPSE_REGION("update");
    EACH_POINT (worker, i, j)
        to[i][j] = a[i][j] + scale * b[i][j];
}

static void apply_stencil(const struct worker *worker) {
    wait_for_all();
    LAPSE_REGION("stencil");
    EACH_POINT (worker, i, j)
        response[i][j] = 4 * direction[i][j] - direction[i - 1][j] - direction[i + 1][j] -
                         direction[i][j - 1] - direction[i][j + 1];
}

/* The plate is heated so that its temperature is exactly arch(i) * arch(j). */
static double arch(int index) {
    double x = index / (POINTS + 1.0);
    return x * (1 - x);
}

static void heat(const struct worker *worker) {
    LAPSE_REGION("set up");
    EACH_POINT (worker, i, j)
        direction[i][j] = residual[i][j] = 2 * (arch(i) + arch(j)) / pow(POINTS + 1, 2);
}

static void *solve(void *argument) {
    struct worker *worker = argument;
    char name[32];
    snprintf(name, sizeof name, "rows %d-%d", worker->first_row, worker->end_row - 1);
    lapse_thread_name(name);
    heat(worker);

    LAPSE_REGION("solve");
    const double initial = dot(worker, residual, residual);
    double squares = initial;
    for (int iteration = 0; iteration < MOST_ITERATIONS && squares > 1e-18 * initial; iteration++) {
        LAPSE_LAP(iteration);
        apply_stencil(worker);
        double step = squares / dot(worker, direction, response), previous = squares;
        add_scaled(worker, temperature, temperature, step, direction);
        add_scaled(worker, residual, residual, -step, response);
        squares = dot(worker, residual, residual);
        add_scaled(worker, direction, residual, squares / previous, direction);
        if (worker == workers)
            lapse_counter("log10 residual", log10(squares / initial) / 2);
    }
    return NULL;
}

static double mean_error(void) {
    LAPSE_SECTION(checking, "check");
    lapse_section_start(checking);
    double sum = 0;
    for (int thread = 0; thread < THREADS; thread++)
        EACH_POINT (&workers[thread], i, j)
            sum += fabs(temperature[i][j] - arch(i) * arch(j));
    lapse_section_stop(checking);
    return sum / (POINTS * POINTS);
}

int main(void) {
    lapse_metadata("method", "conjugate gradients");
    waiting = lapse_section_create("wait for other threads");
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int thread = 0; thread < THREADS; thread++) {
        struct worker *worker = &workers[thread];
        worker->first_row = 1 + thread * POINTS / THREADS;
        worker->end_row = 1 + (thread + 1) * POINTS / THREADS;
        if (pthread_create(&worker->thread, NULL, solve, worker) != 0) {
            fputs("heat: cannot start a thread\n", stderr);
            return 1;
        }
    }
    for (int thread = 0; thread < THREADS; thread++)
        pthread_join(workers[thread].thread, NULL);
    lapse_section_destroy(waiting);

    double error = mean_error();
    printf("Solved %d x %d points on %d threads; the mean error is %.1e\n", POINTS, POINTS, THREADS,
           error);
    return error < 1e-8 ? 0 : 1;
}
