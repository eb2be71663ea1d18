#define BOOST_TEST_MODULE arcprof
#include <boost/test/unit_test.hpp>
