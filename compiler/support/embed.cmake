# Writes files as a C array of EmbeddedFile: cmake -DNAME=library "-DPATHS=a.gpk;b.gpk" -DOUTPUT=library.c -P embed.cmake
list(LENGTH PATHS count)
foreach(path ${PATHS})
    cmake_path(GET path STEM name)
    file(SIZE ${path} length)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND files "    {\"${name}\", \"${bytes}\", ${length}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"support/embed.h\"\n\n"
    "const EmbeddedFile ${NAME}_files[] = {\n${files}};\nconst int ${NAME}_file_count = ${count};\n")
