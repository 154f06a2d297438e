#pragma once
#include <cstdlib>
inline float knob(const char* name, float usual) {
  const char* v = std::getenv(name);
  return v ? atof(v) : usual;
}
