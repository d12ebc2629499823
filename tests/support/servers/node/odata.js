// Serves model.cds with SAP's CAP on loopback. Its arguments are the port, and a JSON file with the rows of each entity.
process.env.CDS_CONFIG = JSON.stringify({
  requires: { auth: "dummy", db: { kind: "sqlite", driver: "sql.js", credentials: { url: ":memory:" } } },
  query: { limit: { max: 25 } },
  log: { levels: { odata: "error" } },
});
const cds = require("@sap/cds");
const express = require("express");

async function main(port, rowsFile) {
  const model = await cds.load(`${__dirname}/model.cds`);
  cds.model = cds.compile.for.nodejs(model);
  const db = await cds.deploy(model).to(await cds.connect.to("db"));
  for (const [entity, rows] of Object.entries(require(rowsFile))) {
    await db.run(cds.ql.INSERT.into(`Test.${entity}`).entries(rows));
  }
  const app = express();
  await cds.serve("all").from(model).in(app);
  app.listen(port, "127.0.0.1", () => console.log("listening"));
}

main(Number(process.argv[2]), process.argv[3]);
