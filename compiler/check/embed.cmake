# Writes the C file that library.h declares: cmake -DFOLDER=stdlib -DOUTPUT=library.c -P embed.cmake
file(GLOB paths ${FOLDER}/*.gpk)
list(LENGTH paths count)
foreach(path ${paths})
    cmake_path(GET path STEM name)
    file(SIZE ${path} length)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND files "    {\"${name}\", \"${bytes}\", ${length}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"check/library.h\"\n\n"
    "const LibraryFile library_files[] = {\n${files}};\nconst int library_file_count = ${count};\n")
