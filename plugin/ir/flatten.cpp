#include "ir/flatten.hpp"
