// A library with none of the symbols of a host program.
int decoy;
