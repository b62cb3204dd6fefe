/* Records fractions in a locale that writes them with a comma. */
#include <lapse/lapse.h>

#include <locale.h>
#include <stdio.h>

int main(void) {
    if (!setlocale(LC_ALL, ""))
        return 1;
    lapse_counter("ratio", 1.5);
    lapse_time_add("solve", 0.25);
    lapse_finalize();
    printf("%.1f", 1.5);
    return 0;
}
