#!/bin/bash
# The cost of each call of libweir.
exec "${BUILD:-build}/tests/tools/library_speed"
