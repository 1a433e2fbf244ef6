#include <stdio.h>

int main(void)
{
    puts("flipmeter " FLIPMETER_VERSION);
    return 0;
}
