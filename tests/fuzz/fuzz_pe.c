/* Reads the input as a PE file. */
#include "target.h"

#include "unit/facts.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    assert_facts_hold(data, size, WS_OS_WINDOWS);
    return 0;
}
