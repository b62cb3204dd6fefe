// Counts primes with a sieve, block by block.
//
//     LAPSE_PROFILING=1 ./primes
#include <lapse/lapse.hpp>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace {

constexpr size_t block_size = 100000, blocks = 100;

// Those up to the square root of the limit.
std::vector<size_t> small_primes() {
    lapse::Region region("small primes");
    std::vector<size_t> primes;
    for (size_t number = 2; number * number < block_size * blocks; number++)
        if (std::none_of(primes.begin(), primes.end(), [&](size_t p) { return number % p == 0; }))
            primes.push_back(number);
    return primes;
}

void cross_out(std::vector<char> &is_prime, size_t first, const std::vector<size_t> &primes) {
    for (size_t prime : primes)
        for (size_t multiple = std::max(prime, (first + prime - 1) / prime) * prime;
             multiple < first + block_size; multiple += prime)
            is_prime[multiple - first] = false;
}

} // namespace

int main() {
    const std::vector<size_t> primes = small_primes();
    lapse::Section crossing("cross out");
    long count = -2; // 0 and 1 are never crossed out

    lapse::Region region("sieve");
    for (size_t block = 0; block < blocks; block++) {
        lapse::Lap lap(block);
        std::vector<char> is_prime(block_size, true);
        {
            lapse::Interval interval(crossing);
            cross_out(is_prime, block * block_size, primes);
        }
        count += std::count(is_prime.begin(), is_prime.end(), true);
        lapse_counter("primes", static_cast<double>(count));
    }
    std::printf("%ld primes below %zu\n", count, block_size * blocks);
}
