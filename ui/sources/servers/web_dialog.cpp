#include "ui/sources/servers/web_dialog.h"

#include "model/m/parser.h"
#include "ui/kit/widgets/layouts.h"
#include "ui/sources/common/parameter_field.h"
#include "ui/sources/common/recent_sources.h"
#include "ui/sources/common/sample_view.h"
#include "ui/sources/servers/paging_fields.h"
#include "ui/sources/servers/remote_dialog.h"
#include "ui/sources/servers/value_list.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QUrl>

namespace millrace::ui {
namespace {

using sources::WebRequest;

class WebDialog : public RemoteDialog {
public:
    WebDialog(EditingSession& session, QWidget* parent)
        : RemoteDialog(tr("Web"), DataSource::Kind::Web, session, parent),
          address_(addField(tr("Address"), "https://example.com/orders.csv", 4)),
          keyName_(addField(tr("Name of the API key"), tr("Optional"))),
          parts_(new ValueList(session.document.dataflow(), tr("Address part"), {}, "/orders")),
          query_(new ValueList(session.document.dataflow(), tr("Query parameter"), "year", "2026")),
          headers_(new ValueList(session.document.dataflow(), tr("Header"), "Accept", "application/json")),
          paging_(new PagingFields) {
        setDescription(tr("A text, JSON, Excel or Parquet file, or an API that answers with one. What you type here is "
                          "saved in the query, so give a token by signing in."));
        QBoxLayout* lists = row(nullptr, 0, 2 * gap);
        for (ValueList* list : {parts_, query_, headers_}) {
            lists->addWidget(list, list == parts_ ? 2 : 3);
            connect(list, &ValueList::changed, this, [this] { setConnected(false); });
        }
        body()->insertLayout(body()->count() - 1, lists);
        body()->insertWidget(body()->count() - 1, paging_);
        sample_->setMinimumHeight(18 * gap);
        resize(116 * gap, 80 * gap);
        connect(paging_, &PagingFields::changed, this, [this] {
            proposesPaging_ = false;
            setConnected(false);
        });
    }

    void setAddress(const QString& address) { address_->setTyped(address); }

    bool take(const WebRequest& request, const ExistingImport& existing) {
        WebRequest::Pairs parts;
        for (const QString& part : request.addressParts.mid(1)) {
            parts.emplace_back(QString(), part);
        }
        existing_ = existing;
        proposesPaging_ = false;
        keyName_->setTyped(request.apiKeyName);
        paging_->present(request);
        return address_->setM(request.addressParts.front()) && parts_->add(parts) && query_->add(request.query) &&
               headers_->add(request.headers);
    }

private:
    QUrl url() const { return {address_->value() + parts_->joined()}; }
    DataSource source() const override { return DataSource::web(url()); }

    WebRequest request() const {
        WebRequest made{{address_->m()}, query_->pairs(), headers_->pairs(), keyName_->value()};
        std::ranges::transform(parts_->pairs(), std::back_inserter(made.addressParts),
                               [](const auto& part) { return part.second; });
        return paging_->appliedTo(made);
    }

    void fetch(const WebRequest& wanted, const std::function<void()>& done) {
        const QString name = QFileInfo(url().path()).completeBaseName();
        download({.m = webRequestText(wanted),
                  .address = url().toString(),
                  .queryName = name.isEmpty() ? "Web" : name,
                  .listsRecords = wanted.isPaged()},
                 done);
    }

    /// The first page comes first, since it tells where the rows are, and whether there are more.
    void browse() override {
        const WebRequest wanted = request();
        WebRequest first = wanted;
        first.paging = WebRequest::Paging::None;
        fetch(first, [this, wanted] {
            constexpr qint64 largestPage = 20'000'000;
            QFile page(copy_.path);
            const WebRequest likely = withLikelyPaging(
                wanted, page.size() < largestPage && page.open(QIODevice::ReadOnly) ? page.readAll() : QByteArray());
            if (std::exchange(proposesPaging_, false) && likely.isPaged()) {
                paging_->present(likely);
                return sample_->showNote(
                    tr("The answer has more pages"),
                    tr("Check the paging above, and press OK. With None, only the first page is read."));
            }
            const auto proceed = [this] {
                setConnected(true);
                sample_->showNote(tr("Connected"), tr("Press OK to choose how it is read."));
                accept();
            };
            WebRequest complete = wanted;
            complete.rowsPath = wanted.rowsPath.isEmpty() ? likely.rowsPath : wanted.rowsPath;
            wanted.isPaged() ? fetch(complete, proceed) : proceed();
        });
    }

    void finish() override {
        addRecentSource({"Web", {url().toString(QUrl::RemoveUserInfo | QUrl::RemoveQuery | QUrl::RemoveFragment)}});
        handOver(existing_);
    }

    ParameterField* address_;
    ParameterField* keyName_;
    ValueList* parts_;
    ValueList* query_;
    ValueList* headers_;
    PagingFields* paging_;
    bool proposesPaging_ = true;
    std::optional<ExistingImport> existing_;
};

} // namespace

void openWebDialog(EditingSession& session, QWidget* parent, const QString& address) {
    auto* dialog = new WebDialog(session, parent);
    dialog->setAddress(address);
    dialog->open();
}

bool reopenWebDialog(EditingSession& session, QWidget* parent, const ExistingImport& existing) {
    const syntax::DocumentPtr origin = syntax::parse(existing.import.origin);
    const std::optional<WebRequest> request = sources::readWebRequest(*std::get<syntax::ExpressionPtr>(origin->root));
    auto dialog = request ? std::make_unique<WebDialog>(session, parent) : nullptr;
    if (!request || !dialog->take(*request, existing)) {
        return false;
    }
    dialog.release()->open();
    return true;
}

} // namespace millrace::ui
