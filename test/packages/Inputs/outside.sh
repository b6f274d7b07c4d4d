# Sourced by each test: moves to a fresh folder outside the checkout, with a copy of the project in Inputs/user.
cd "$(mktemp -d)"
trap "rm -rf '$PWD'" EXIT
cp -r "$ROOT/test/packages/Inputs/user" .
export GPK_CACHE_DIR=$PWD/cache
llvm=$(llvm-config-22 --prefix)
shared_llvm=$(realpath "$llvm"/lib/libLLVM.so)

# hiding PATH... -- COMMAND...: runs a command to which those folders and files look empty.
hiding() {
    unshare --map-root-user --mount bash -ec '
        for ((; $# > 0; )); do
            path=$1 && shift
            [[ $path == -- ]] && exec "$@"
            if [[ -d $path ]]; then mount -t tmpfs none "$path"; else mount --bind /dev/null "$path"; fi
        done' hiding "$@"
}

without_checkout() { hiding "$BUILD" "$ROOT" -- "$@"; }
without_llvm() { hiding "$BUILD" "$ROOT" "$shared_llvm" "$llvm" -- "$@"; }
