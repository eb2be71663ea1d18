#pragma once

struct Failure {};

extern "C" {
long tiny(long n);
long pure(long n);
void wrapper();
void thrower(long n);
void relay(long n);
void quiet();
}
