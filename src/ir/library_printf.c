/* Emits a call of printf: code that appends one record of base/printf_buffer.h, with the help of
 * builtins/printf.cl. */
#include "base/printf_buffer.h"
#include "ir/library.h"

typedef struct Item {
    PrintfArg arg;
    Value header, bytes; /* i32 */
    bool is_string;
} Item;

static Value call_routine(Builder *b, const char *name, const Value *args)
{
    LibSignature signature[2];
    Value result = NO_VALUE;
    int32_t func = library_find(b->module->library, name);
    CHECK(b->module->job, func != NO_BUILTIN);
    library_signatures(b->module->library, (uint32_t)func, 1, signature);
    library_call(b, signature, args, &result);
    return result;
}

static Item string_item(Builder *b, const PrintfArg *arg)
{
    Value bytes = call_routine(b, "__printf_string_bytes", arg->lanes);
    Value components = ir_binary_imm(b, IR_IMUL, bytes, printf_item(0, 0, 1));
    Value header = ir_binary_imm(b, IR_OR, components, printf_item(PRINTF_STRING, 1, 0));
    return (Item){*arg, header, bytes, true};
}

static Item number_item(Builder *b, PrintfArg arg)
{
    IrType type = ir_type_of(b->fn, arg.lanes[0]);
    unsigned size = ir_type_bytes(b->module, type);
    if (ir_is_pointer(type))
        arg.lanes[0] = ir_convert(b, IR_PTR_TO_INT, ir_int_type(size), arg.lanes[0]);
    PrintfKind kind = ir_is_float(type) ? PRINTF_FLOAT : PRINTF_INTEGER;
    return (Item){arg, ir_const(b, IR_I32, printf_item(kind, size, arg.num_lanes)),
                  ir_const(b, IR_I32, size * arg.num_lanes)};
}

/* The header and the padded bytes. */
static Value room_for(Builder *b, const Item *item)
{
    return ir_binary_imm(b, IR_AND, ir_binary_imm(b, IR_IADD, item->bytes, 7), ~3u);
}

static void store_record(Builder *b, Value at, Value size, const Item *items, uint32_t count)
{
    ir_store(b, at, &size, ir_access(1, 4), 0);
    at = ir_binary_imm(b, IR_PTR_ADD, at, 4);
    for (const Item *item = items; item < items + count; item++) {
        ir_store(b, at, &item->header, ir_access(1, 4), 0);
        Value data = ir_binary_imm(b, IR_PTR_ADD, at, 4);
        if (item->is_string)
            call_routine(b, "__printf_copy", (Value[]){data, item->arg.lanes[0], item->bytes});
        else
            ir_store(b, data, item->arg.lanes, ir_access(item->arg.num_lanes, 4), 0);
        at = ir_binary(b, IR_PTR_ADD, at, room_for(b, item));
    }
}

/* Whether the next conversion is %s, which moves the format past it. */
static bool takes_string(const char **format)
{
    PrintfConversion conversion;
    while ((*format = strchrnul(*format, '%'))[0]) {
        *format = printf_parse(*format, &conversion);
        if (conversion.letter != '%')
            return conversion.letter == 's';
    }
    return false;
}

Value library_printf(Builder *b, const char *format, const PrintfArg *args, uint32_t count)
{
    Item *items = NEW_UNINIT(&b->module->job->arena, Item, count);
    Value size = ir_const(b, IR_I32, 4);
    for (uint32_t i = 0; i < count; i++) {
        IrType type = ir_type_of(b->fn, args[i].lanes[0]);
        bool is_text = !i || (format ? takes_string(&format) : type == IR_PTR_CONSTANT);
        items[i] =
            is_text && ir_is_pointer(type) ? string_item(b, &args[i]) : number_item(b, args[i]);
        size = ir_binary(b, IR_IADD, size, room_for(b, &items[i]));
    }
    Value record = call_routine(b, "__printf_reserve", &size);
    Value fits = ir_binary(b, IR_INE, record, ir_const(b, IR_PTR_GLOBAL, 0));
    ir_if(b, fits);
    store_record(b, record, size, items, count);
    ir_end(b, NULL);
    return ir_convert(b, IR_SEXT, IR_I32, ir_unary(b, IR_NOT, fits));
}
