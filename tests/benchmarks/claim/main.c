/* How soon a waiter has a claim that became free, beside a waiter that tries every 10 ms. */
#include "support/bench.h"

#include <gjc/claim.h>

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define TRIALS 61
#define POLL_US 10000

static gjc_claims *claims;

static void take_when_free(bool polls)
{
    gjc_claim *claim = NULL;
    gjc_status status;
    while ((status = gjc_claims_take(claims, "n", NULL, NULL, 0, polls ? 0 : GJC_CLAIM_WAIT, -1, &claim,
                                     NULL)) == GJC_ERR_CONFLICT)
        usleep(POLL_US);
    OK(status);
    gjc_claim_free(claim);
}

/* The time runs from just before the release or the kill to the return of the take. */
static double time_one(bool polls, bool dies, int trial, volatile double *taken)
{
    const pid_t owner = fork();
    if (owner == 0)
        _exit(pause());
    gjc_process *process = NULL;
    gjc_claim *claim = NULL;
    OK(gjc_process_open(owner, &process, &err));
    OK(gjc_claims_take(claims, "n", gjc_process_identity(process), NULL, 0, 0, -1, &claim, &err));
    const pid_t waiter = fork();
    if (waiter == 0) {
        take_when_free(polls);
        *taken = bench_now_ns();
        _exit(0);
    }
    usleep((useconds_t)(POLL_US + trial * POLL_US / TRIALS));
    const double start = bench_now_ns();
    if (dies)
        MUST(kill(owner, SIGKILL) == 0);
    else
        OK(gjc_claims_release(claims, "n", gjc_claim_generation(claim), NULL, 0, -1, &err));
    int status;
    MUST(waitpid(waiter, &status, 0) == waiter && status == 0);
    MUST(kill(owner, SIGKILL) == 0 && waitpid(owner, NULL, 0) == owner);
    gjc_claim_free(claim);
    gjc_process_free(process);
    return *taken - start;
}

static void transfer(void *context)
{
    int64_t *generation = context;
    gjc_claim *claim = NULL;
    OK(gjc_claims_transfer(claims, "passed", *generation, NULL, 0, -1, &claim, &err));
    *generation = gjc_claim_generation(claim);
    gjc_claim_free(claim);
}

static void release_and_take(void *context)
{
    int64_t *generation = context;
    gjc_claim *claim = NULL;
    OK(gjc_claims_release(claims, "passed", *generation, NULL, 0, -1, &err));
    OK(gjc_claims_take(claims, "passed", NULL, NULL, 0, 0, -1, &claim, &err));
    *generation = gjc_claim_generation(claim);
    gjc_claim_free(claim);
}

int main(void)
{
    bench_table("Handing a claim on, on %s", bench_enter_scratch(NULL));
    OK(gjc_claims_open("claims", &claims, &err));
    volatile double *taken =
        mmap(NULL, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(taken != MAP_FAILED);
    for (int dies = 0; dies < 2; dies++) {
        double times[2][TRIALS];
        for (int trial = 0; trial < TRIALS; trial++)
            for (int polls = 0; polls < 2; polls++)
                times[polls][trial] = time_one(polls, dies, trial, taken);
        bench_row(dies ? "from the owner's death to the waiter's claim"
                       : "from a release to the waiter's claim",
                  bench_median(times[0], TRIALS), "trying every 10 ms", bench_median(times[1], TRIALS), 0);
    }

    gjc_claim *claim = NULL;
    OK(gjc_claims_take(claims, "passed", NULL, NULL, 0, 0, -1, &claim, &err));
    int64_t generation = gjc_claim_generation(claim);
    double costs[2];
    bench_time(2, (bench_operation *const[]){transfer, release_and_take}, &generation, costs);
    bench_row("a transfer", costs[0], "a release and a take", costs[1], 0);
    gjc_claim_free(claim);
    gjc_claims_free(claims);
    return 0;
}
