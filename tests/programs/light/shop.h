#pragma once

#define FRAME __attribute__((noinline))

void spin(long cpu_ms);
void relay(long cpu_ms);
