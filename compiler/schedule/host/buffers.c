// The host's small services to the schedules.
#include "schedule/host/host.h"

#include "schedule/kit/arithmetic.h"
#include "support/diagnostic.h"

static Value *build_buffer(Host *host, Opcode opcode, Scalar scalar, Values operands) {
    return build_op(host->b, (OpParts){opcode, operands, &(Type){scalar, FORM_GLOBAL}, 1}).items[0];
}

Value *host_allocate(Host *host, Scalar scalar, Values sizes) { return build_buffer(host, OP_ALLOCATE, scalar, sizes); }

Value *host_temporary(Host *host, Scalar scalar, Values sizes) {
    Value *buffer = host_allocate(host, scalar, sizes);
    LIST_PUSH(host->arena, host->temporaries, buffer);
    return buffer;
}

Value *host_cleared_temporary(Host *host, Scalar scalar, Value *count) {
    Value *buffer = host_temporary(host, scalar, VALUES(count));
    build_op(host->b, (OpParts){OP_CLEAR, VALUES(buffer, count)});
    return buffer;
}

void host_allocate_results(Host *host, const Op *op, Values sizes) {
    LIST_EACH (result, op->results) {
        if (!value_is_array(result)) continue;
        Values shape = sizes.count ? sizes : host_scalars(host, value_shape(result));
        rewrite_bind(&host->r, result, host_allocate(host, value_scalar(result), shape));
    }
}

Value *host_own(Host *host, Value *buffer, Values sizes) {
    return build_buffer(host, OP_OWN, value_scalar(buffer), values_join(host->arena, VALUES(buffer), sizes));
}

void host_retain(Host *host, Value *buffer) { build_op(host->b, (OpParts){OP_RETAIN, VALUES(buffer)}); }

void host_release(Host *host, Values buffers) {
    LIST_EACH (buffer, buffers) build_op(host->b, (OpParts){OP_RELEASE, VALUES(buffer)});
}

void host_release_temporaries(Host *host) {
    Values outer = {0};
    LIST_EACH (buffer, host->temporaries) {
        if (!region_encloses(buffer->region, host->b->region))
            compiler_bug(buffer->op->position, "a temporary was not released in its own region");
        if (buffer->region == host->b->region)
            host_release(host, VALUES(buffer));
        else
            LIST_PUSH(host->arena, outer, buffer);
    }
    host->temporaries = outer;
}

void host_otherwise(Host *host) {
    host_release_temporaries(host);
    otherwise(host->b);
}

void host_end_when(Host *host) {
    host_release_temporaries(host);
    end_when(host->b);
}

Value *host_processors(Host *host) { return build_processors(host->b); }

Value *host_resident_threads(Host *host) {
    return scaled(host->b, host_processors(host), host->target->processor_threads);
}

Value *host_count(Host *host, const Op *op) {
    Builder *b = host->b;
    Values space = host_scalars(host, op_space(op));
    // Allocating a result with an element for each point has made the same check.
    bool is_allocated = op->opcode != OP_SCATTER && value_shape(op_result(op)).count == space.count;
    if (space.count > 1 && !is_allocated) {
        Value *estimate = build_float(b, F64, 1);
        LIST_EACH (size, space) estimate = times(b, estimate, build_convert(b, F64, size));
        build_check(b, CHECK_ALWAYS, below(b, estimate, build_float(b, F64, 0x1p63)), "{} elements are too many",
                    VALUES(estimate));
    }
    return product_of(b, space);
}
