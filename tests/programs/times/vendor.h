#pragma once

void vendor_compute(int ms);
void vendor_visit(void (*callback)(void));
void vendor_fetch(int ms);
void vendor_read(int ms);
