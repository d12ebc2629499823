#include "runtime/query/plan/list_routines.h"

#include "runtime/values/list.h"

namespace millrace::plan {

using m::Lazy;

Lazy ItemAt::operator()(std::span<const Lazy> operands) const {
    if (const auto failed = std::ranges::find_if(operands, &Lazy::error); failed != operands.end()) {
        return *failed;
    }
    const m::List& list = operands[0].get().list();
    const std::int64_t position = operands.size() > 1 ? operands[1].get().integer() : list.count() - 1;
    if (position < 0) {
        return operands.size() > 1 ? Lazy::failed(m::negativeIndex(operands[1].get())) : absent;
    }
    return list.at(position).value_or(absent);
}

Lazy Range::operator()(std::span<const Lazy> ends) const {
    const m::Value& first = ends[0].get();
    return m::makeRange(first, ends[1].get());
}

} // namespace millrace::plan
