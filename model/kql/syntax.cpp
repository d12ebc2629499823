#include "model/kql/syntax.h"

#include <QHash>

namespace millrace::kql {
namespace {

const QStringList typeNames = {"bool", "int", "long", "decimal", "real", "string", "datetime", "timespan", "dynamic"};

} // namespace

QString nameOf(Type type) {
    return typeNames[int(type)];
}

std::optional<Type> typeNamed(const QString& name) {
    static const QHash<QString, QString> synonyms = {{"boolean", "bool"},  {"double", "real"}, {"date", "datetime"},
                                                     {"time", "timespan"}, {"guid", "string"}, {"int32", "int"},
                                                     {"int64", "long"}};
    const qsizetype position = typeNames.indexOf(synonyms.value(name, name));
    return position < 0 ? std::nullopt : std::optional(Type(position));
}

} // namespace millrace::kql
