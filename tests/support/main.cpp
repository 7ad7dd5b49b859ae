#define BOOST_TEST_MODULE sjp
#include <boost/test/unit_test.hpp>
