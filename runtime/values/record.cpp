#include "runtime/values/record.h"

namespace millrace::m {

Names::Names(QStringList names) : names_(std::move(names)) {
    constexpr int scanLimit = 12;
    for (int position = 0; position < size(); ++position) {
        const QString& name = names_.at(position);
        if (size() > scanLimit && !positions_.contains(name)) {
            positions_.insert(name, position);
        }
        if (find(name) != position) {
            throw expressionError("The field '" + name + "' already exists in the record.", name);
        }
    }
}

int Names::find(const QString& name) const {
    return positions_.isEmpty() ? int(names_.indexOf(name)) : positions_.value(name, -1);
}

const Lazy* Record::find(const QString& name) const {
    const int position = names_->find(name);
    return position < 0 ? nullptr : &fields_[position];
}

const Lazy& Record::field(const QString& name) const {
    if (const Lazy* found = find(name)) {
        return *found;
    }
    throw missingField(name);
}

Value Record::valueOr(const QString& name, Value fallback) const {
    if (const Lazy* found = find(name)) {
        return found->get();
    }
    return fallback;
}

void Record::trace(std::vector<const Object*>& owned) const {
    for (const Lazy& each : fields_) {
        each.trace(owned);
    }
}

Value makeRecord(const Fields& fields) {
    QStringList names;
    std::vector<Lazy> values;
    for (const auto& [name, value] : fields) {
        names << name;
        values.push_back(value);
    }
    return make<Record>(make<Names>(std::move(names)), std::move(values));
}

Value merge(const Record& left, const Record& right) {
    QStringList names = left.names()->list();
    std::vector<Lazy> fields = left.fields();
    for (int i = 0; i < right.size(); ++i) {
        const QString& name = (*right.names())[i];
        const int position = left.names()->find(name);
        if (position >= 0) {
            fields[position] = right.fields()[i];
        } else {
            names << name;
            fields.push_back(right.fields()[i]);
        }
    }
    const bool grew = names.size() > left.size();
    return make<Record>(grew ? Ref<const Names>(make<Names>(std::move(names))) : left.names(), std::move(fields));
}

Error missingField(const QString& name) {
    return expressionError("The field '" + name + "' of the record wasn't found.", name);
}

} // namespace millrace::m
