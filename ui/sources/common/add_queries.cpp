#include "ui/sources/common/add_queries.h"

namespace millrace::ui {

void addQueries(Document& document, const std::vector<NewQuery>& queries) {
    Dataflow edited = document.dataflow();
    QString name;
    for (const NewQuery& query : queries) {
        name = edited.uniqueQueryName(query.name);
        edited = edited.withNewQuery(name, query.text);
    }
    document.edit(QObject::tr("Get data"), edited, StepRef{name});
}

} // namespace millrace::ui
