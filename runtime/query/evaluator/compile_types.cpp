#include "runtime/query/evaluator/compiler.h"
#include "runtime/values/record.h"
#include "runtime/values/type.h"

namespace millrace::m {
namespace {

Value evaluateType(const Code& code, const Frame& frame, Site site) {
    Value value = code ? code(frame) : primitiveType(Kind::Any);
    currentSite = site;
    value.type();
    return value;
}

} // namespace

Code Compiler::node(const syntax::TypeExpression& type, Site site) {
    return [inner = compile(type.type), site](const Frame& frame) { return evaluateType(inner, frame, site); };
}

Code Compiler::node(const syntax::NullableType& type, Site site) {
    return [inner = compile(type.type), site](const Frame& frame) {
        return nullableType(evaluateType(inner, frame, site));
    };
}

Code Compiler::node(const syntax::ListType& type, Site site) {
    return [item = compile(type.item), site](const Frame& frame) {
        return makeType({.kind = Kind::List, .inner = evaluateType(item, frame, site)});
    };
}

Code Compiler::node(const syntax::RecordType& type, Site site) {
    return typeWithMembers(Kind::Record, type.fields, type.open, nullptr, site);
}

Code Compiler::node(const syntax::FunctionType& type, Site site) {
    return typeWithMembers(Kind::Function, type.parameters, false, compile(type.result), site);
}

Code Compiler::node(const syntax::TableType& type, Site site) {
    return [row = compile(type.row), site](const Frame& frame) {
        const Value rowType = evaluateType(row, frame, site);
        if (rowType.type().kind != Kind::Record || rowType.type().open) {
            throw expressionError("The row type of a table must be a closed record type.", rowType);
        }
        return makeType({.kind = Kind::Table, .members = rowType.type().members});
    };
}

Code Compiler::typeWithMembers(Kind kind, const std::vector<syntax::TypedName>& members, bool open, Code result,
                               Site site) {
    std::vector<Code> types;
    QStringList names;
    for (const syntax::TypedName& member : members) {
        types.push_back(compile(member.type));
        names << member.name.text;
    }
    const Names distinct(names);
    if (open && members.empty()) {
        return [](const Frame&) { return primitiveType(Kind::Record); };
    }
    return [kind, &members, types = std::move(types), open, result = std::move(result), site](const Frame& frame) {
        std::vector<TypeMember> evaluated;
        for (size_t i = 0; i < members.size(); ++i) {
            const Value type = evaluateType(types[i], frame, site);
            const bool omissible = kind == Kind::Function && members[i].optional;
            evaluated.push_back({members[i].name.text, omissible ? nullableType(type) : type, members[i].optional});
        }
        const Value inner = result ? evaluateType(result, frame, site) : Value();
        return makeType({.kind = kind, .members = evaluated, .open = open, .inner = inner});
    };
}

} // namespace millrace::m
