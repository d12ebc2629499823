#include "model/dataflow/attributes.h"

namespace millrace {

Attributes::Attributes(const syntax::Document& document, const syntax::Expression* record)
    : document_(&document), record_(record) {}

template <typename Node>
const syntax::Expression* Attributes::find(QStringView field, const char* wanted) const {
    const syntax::Binding* binding =
        exists() ? syntax::findBinding(std::get<syntax::Record>(record_->node).fields, field) : nullptr;
    if (binding == nullptr || binding->value->as<syntax::NullLiteral>() != nullptr) {
        return nullptr;
    }
    if (binding->value->as<Node>() == nullptr) {
        throw Failure(QString("The attribute %1 must be %2.").arg(field, QLatin1String(wanted)),
                      document_->locate(binding->value->span.begin));
    }
    return binding->value.get();
}

Attributes Attributes::record(QStringView field) const {
    return {*document_, find<syntax::Record>(field, "a record")};
}

std::vector<Attributes> Attributes::records(QStringView field) const {
    std::vector<Attributes> items;
    if (const syntax::Expression* list = find<syntax::List>(field, "a list of records")) {
        for (const syntax::List::Item& item : std::get<syntax::List>(list->node).items) {
            if (item.first->as<syntax::Record>() == nullptr) {
                throw Failure(QString("Each item of the attribute %1 must be a record.").arg(field),
                              document_->locate(item.first->span.begin));
            }
            items.emplace_back(*document_, item.first.get());
        }
    }
    return items;
}

std::optional<bool> Attributes::logical(QStringView field) const {
    const syntax::Expression* value = find<syntax::LogicalLiteral>(field, "true or false");
    return value != nullptr ? std::optional(std::get<syntax::LogicalLiteral>(value->node).value) : std::nullopt;
}

std::optional<double> Attributes::number(QStringView field) const {
    const syntax::Expression* value = find<syntax::NumberLiteral>(field, "a number");
    return value != nullptr ? std::optional(std::get<syntax::NumberLiteral>(value->node).value) : std::nullopt;
}

std::optional<QString> Attributes::text(QStringView field) const {
    const syntax::Expression* value = find<syntax::TextLiteral>(field, "text");
    return value != nullptr ? std::optional(std::get<syntax::TextLiteral>(value->node).value) : std::nullopt;
}

Attributes Attributes::requiredRecord(QStringView field) const {
    const Attributes found = record(field);
    if (exists() && !found.exists()) {
        failMissing(field);
    }
    return found;
}

QString Attributes::requiredText(QStringView field) const {
    const std::optional<QString> found = text(field);
    if (exists() && !found) {
        failMissing(field);
    }
    return found.value_or(QString());
}

void Attributes::failMissing(QStringView field) const {
    throw Failure(QString("This attribute lacks the field %1.").arg(field), document_->locate(record_->span.begin));
}

} // namespace millrace
