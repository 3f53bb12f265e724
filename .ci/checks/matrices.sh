#!/usr/bin/env bash
# The matrix variants must really run, and pass. Other tests would not miss them: they are left out
# on an adapter without subgroup matrices, and yield to others if Dawn rejects their syntax.
set -euo pipefail
cd "$(dirname "$0")/../.."

export WGK_ADAPTER=llvmpipe
if ! build/wgk devices | grep llvmpipe >/dev/null; then
    echo "CI needs lavapipe 26, which scripts/software-adapter.sh installs with conda." >&2
    exit 1
fi

for op in com.microsoft.FusedConv ai.onnx.Gemm; do
    # Forced, a variant cannot yield. Left to choose, wgk must still take one for some case.
    for forcing in --all-variants --no-profile; do
        results=$(build/wgk test "$op" "$forcing")
        if ! passes=$(grep -c '^ok .* \[matrix[^]]*\]$' <<<"$results"); then
            echo "wgk test $op $forcing: no matrix variant ran" >&2
            exit 1
        fi
        echo "wgk test $op $forcing: $passes passes by matrix variants"
    done
done
