#include "cli/commands.hpp"

int main(int count, char** arguments) { return fieldmark::dispatch(fieldmark::commands(), count, arguments); }
