#include <gtest/gtest.h>

TEST(Arithmetic, Adds) { EXPECT_EQ(2 + 3, 5); }
TEST(Arithmetic, Multiplies) { EXPECT_EQ(2 * 3, 6); }
TEST(Exceptions, AreCaught) { EXPECT_THROW(throw 1, int); }
