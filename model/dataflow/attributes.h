#pragma once

#include "model/m/document.h"

namespace millrace {

/// A record among the attributes of a section or a query; it may be absent. It views the document.
/// A field that is missing or null reads as empty, and one of another type throws a Failure with its position.
class Attributes {
public:
    Attributes(const syntax::Document& document, const syntax::Expression* record);

    bool exists() const { return record_ != nullptr; }

    Attributes record(QStringView field) const;
    std::vector<Attributes> records(QStringView field) const; ///< The items of a list.
    std::optional<bool> logical(QStringView field) const;
    std::optional<double> number(QStringView field) const;
    std::optional<QString> text(QStringView field) const;

    /// These throw if the field is missing from a record that exists.
    Attributes requiredRecord(QStringView field) const;
    QString requiredText(QStringView field) const;

private:
    template <typename Node>
    const syntax::Expression* find(QStringView field, const char* wanted) const;
    [[noreturn]] void failMissing(QStringView field) const;

    const syntax::Document* document_;
    const syntax::Expression* record_;
};

} // namespace millrace
