#include "runtime/values/value.h"

#include "runtime/values/binary.h"
#include "runtime/values/function.h"
#include "runtime/values/list.h"
#include "runtime/values/record.h"
#include "runtime/values/table.h"
#include "runtime/values/type.h"

#include <array>

namespace millrace::m {
namespace {

struct Annotation final : Object {
    Annotation(Value metadataRecord, Value ascribed) : metadata(std::move(metadataRecord)), type(std::move(ascribed)) {}

    Value metadata;
    Value type;
};

} // namespace

bool Value::conformsTo(syntax::Assertion type) const {
    if (type.primitive == kind_ || type.primitive == Kind::Any) {
        return true;
    }
    return isNull() ? type.nullable : type.primitive == Kind::AnyNonNull;
}

std::int64_t Value::integer() const {
    if (const auto whole = number().toInteger()) {
        return *whole;
    }
    throw expressionError("We cannot convert the value " + number().toString() + " to a whole number.", *this);
}

const Binary& Value::binary() const {
    return static_cast<const Binary&>(*get<Ref<const Object>>(Kind::Binary));
}

const List& Value::list() const {
    return static_cast<const List&>(*get<Ref<const Object>>(Kind::List));
}

const Record& Value::record() const {
    return static_cast<const Record&>(*get<Ref<const Object>>(Kind::Record));
}

const Table& Value::table() const {
    return static_cast<const Table&>(*get<Ref<const Object>>(Kind::Table));
}

const Function& Value::function() const {
    return static_cast<const Function&>(*get<Ref<const Object>>(Kind::Function));
}

const Type& Value::type() const {
    return static_cast<const Type&>(*get<Ref<const Object>>(Kind::Type));
}

Value Value::metadata() const {
    return annotation_ ? static_cast<const Annotation&>(*annotation_).metadata : makeRecord({});
}

Value Value::withMetadata(Value record) const {
    Value result = *this;
    result.annotation_ = make<Annotation>(std::move(record), ascribedType());
    return result;
}

Value Value::ascribedType() const {
    return annotation_ ? static_cast<const Annotation&>(*annotation_).type : Value();
}

Value Value::withAscribedType(Value type) const {
    Value result = *this;
    result.annotation_ = make<Annotation>(metadata(), std::move(type));
    return result;
}

void Value::trace(std::vector<const Object*>& owned) const {
    if (const auto* object = std::get_if<Ref<const Object>>(&data_)) {
        owned.push_back(object->get());
    }
}

void Value::refuse(Kind wanted) const {
    throw cannotConvert(*this, wanted);
}

QString kindName(Kind kind) {
    static constexpr std::array names = {"Any",    "AnyNonNull", "None",     "Null",         "Logical",  "Number",
                                         "Time",   "Date",       "DateTime", "DateTimeZone", "Duration", "Text",
                                         "Binary", "List",       "Record",   "Table",        "Function", "Type"};
    return names.at(size_t(kind));
}

} // namespace millrace::m
