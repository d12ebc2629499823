#pragma once

#include "runtime/values/lazy.h"

#include <QHash>
#include <QStringList>

namespace millrace::m {

/// Distinct field or column names, in order. All rows of a table share one.
class Names final : public Object {
public:
    /// Raises an error for a name that occurs twice.
    explicit Names(QStringList names);

    const QStringList& list() const { return names_; }
    int size() const { return int(names_.size()); }
    const QString& operator[](int position) const { return names_[position]; }

    /// -1 if it is absent.
    int find(const QString& name) const;

private:
    QStringList names_;
    QHash<QString, int> positions_; ///< Empty while a scan is quicker.
};

class Record final : public Object {
public:
    static constexpr Kind valueKind = Kind::Record;

    Record(Ref<const Names> names, std::vector<Lazy> fields) : names_(std::move(names)), fields_(std::move(fields)) {}

    const Ref<const Names>& names() const { return names_; }
    const std::vector<Lazy>& fields() const { return fields_; }
    int size() const { return int(fields_.size()); }

    const Lazy* find(const QString& name) const;

    /// Raises an error if it is absent.
    const Lazy& field(const QString& name) const;
    Value valueOr(const QString& name, Value fallback = {}) const;

    void trace(std::vector<const Object*>& owned) const override;

private:
    Ref<const Names> names_;
    std::vector<Lazy> fields_;
};

using Fields = std::vector<std::pair<QString, Lazy>>;

Value makeRecord(const Fields& fields);

/// `left & right`
Value merge(const Record& left, const Record& right);

Error missingField(const QString& name);

} // namespace millrace::m
