#pragma once

#include "runtime/query/evaluator/code.h"

#include <map>

namespace millrace::m {

class Collector;
class Library;

/// Parts of a document, each compiled to stand alone: it captures all of its free names. One thread uses it at a time,
/// and it must outlive the values that its code makes.
class CodeCache final : Globals {
public:
    CodeCache(const Library& library, Collector& collector) : library_(library), collector_(collector) {}

    const Unit& unitOf(const syntax::Document& document, const syntax::Expression& expression);
    Collector& collector() const { return collector_; }

private:
    const Lazy* find(const QString& /*name*/) override { return nullptr; }

    const Library& library_;
    Collector& collector_;
    std::map<const syntax::Expression*, std::unique_ptr<Unit>> units_;
};

} // namespace millrace::m
