#include "runtime/load/refresh/blocking_step.h"

#include "runtime/load/fastcopy/eligibility.h"
#include "runtime/query/evaluator/host.h"
#include "runtime/query/plan/nodes.h"

#include <set>

namespace millrace {
namespace {

/// Of those that do not fold and have files beneath them, the one nearest to the most data.
const plan::Node* firstUnfolded(const m::Table& table) {
    const plan::Node* found = nullptr;
    std::set<const plan::Node*> seen;
    for (std::vector<const plan::Node*> pending = {&table.node()}; !pending.empty();) {
        const plan::Node* node = pending.back();
        pending.pop_back();
        if (!node->folds() && !node->inputs.empty() && node->bulkBytes > 0 &&
            (found == nullptr || 2 * node->bulkBytes > found->bulkBytes)) {
            found = node;
        }
        for (const m::TableRef& input : node->inputs) {
            if (seen.insert(&input->node()).second) {
                pending.push_back(&input->node());
            }
        }
    }
    return found;
}

std::optional<BlockingStep> at(const plan::Node& node, BlockingStep::Path path, const QString& reason,
                               const Dataflow& dataflow) {
    if (node.site.document != dataflow.document().get()) {
        return std::nullopt;
    }
    const Location place = dataflow.document()->locate(node.site.offset);
    const Query* query = dataflow.find(place.query);
    if (query == nullptr || query->steps.empty()) {
        return std::nullopt;
    }
    const auto step = std::ranges::find_if(
        query->steps, [&](const Step& each) { return each.value->span.contains(node.site.offset); });
    return BlockingStep{path, query->name, (step == query->steps.end() ? query->steps.back() : *step).name, reason};
}

} // namespace

std::optional<BlockingStep> findBlockingStep(m::Evaluator& evaluator, const Dataflow& dataflow, const Query& query) {
    if (evaluator.host().folding == m::Folding::Never) {
        return std::nullopt;
    }
    if (const plan::Node* node = firstUnfolded(evaluator.member(query.name).table())) {
        return at(*node, BlockingStep::Path::Folding, node->whyNot, dataflow);
    }
    const std::optional<fastcopy::Blocker> blocker = fastcopy::onlyBlocker(evaluator, dataflow, query);
    // What a grouping writes is small, so copying its input first could only cost time.
    return blocker && !blocker->node->as<plan::Group>()
               ? at(*blocker->node, BlockingStep::Path::FastCopy, blocker->reason, dataflow)
               : std::nullopt;
}

} // namespace millrace
