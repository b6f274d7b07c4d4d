#include "driver/describe.h"

#include <string.h>

static ValueDescriptor *describe_ports(Arena *arena, Ports ports) {
    ValueDescriptor *values = ARENA_ARRAY(arena, ValueDescriptor, ports.count);
    for (int i = 0; i < ports.count; i++) {
        const Port *port = &ports.items[i];
        values[i] = (ValueDescriptor){port->name,
                                      {scalar_name(port->scalar), port->rank},
                                      port->spelling,
                                      port->has_default,
                                      .default_data = {port->default_data, port->default_bytes}};
        _Static_assert(sizeof values->default_shape == sizeof port->default_shape, "the ranks' limits differ");
        memcpy(values[i].default_shape, port->default_shape, sizeof port->default_shape);
    }
    return values;
}

EntryDescriptor describe_entry(Arena *arena, const Entry *entry) {
    return (EntryDescriptor){
        .name = entry->name,
        .doc = entry->doc,
        .is_test = entry->is_test,
        .parameters = describe_ports(arena, entry->parameters),
        .results = describe_ports(arena, entry->results),
        .parameter_count = entry->parameters.count,
        .result_count = entry->results.count,
    };
}

int describe_slots(const Entry *entry) {
    int slots = 0;
    LIST_EACH (port, entry->parameters) slots += port.rank + 1;
    return slots;
}

static Port port_of(Type type) { return (Port){"_", type.scalar, type.shape.count, "_"}; }

EntryDescriptor describe_part(Arena *arena, const Part *part) {
    Entry entry = {part->function->name};
    LIST_EACH (type, part->parameters) LIST_PUSH(arena, entry.parameters, port_of(type));
    LIST_EACH (result, part->function->body->yields) LIST_PUSH(arena, entry.results, port_of(result->type));
    return describe_entry(arena, &entry);
}
