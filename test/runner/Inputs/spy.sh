# Sourced by a test: puts a copy of gpk first on the PATH, beside a gpkc that says "compiling" and runs the real one.
real=$(dirname "$(command -v gpk)")
mkdir -p spy/bin
cp "$real/gpk" spy/bin
ln -s "$real/../lib" spy/lib
printf '#!/bin/bash\necho compiling >&2\nexec %q "$@"\n' "$real/gpkc" > spy/bin/gpkc
chmod +x spy/bin/gpkc
PATH=$PWD/spy/bin:$PATH
