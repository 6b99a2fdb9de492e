// Start `lawseeker serve`, then in this folder: npm install && node spring.js

import { Client } from "./client.js";


// Your own measurement goes here.
const measureFrequency = ({ stiffness, mass }) => Math.sqrt(stiffness / mass) / (2 * Math.PI);

const client = new Client();
try {
  const study = "spring";
  const variables = { stiffness: [10, 1000, "log"], mass: [0.1, 5] };
  await client.call("create_study", { study, definition: { variables, outputs: ["frequency"] } });

  let status = await client.call("status", { study });
  while (!status.done) {
    const [trial] = await client.call("ask", { study });
    await client.call("tell", { study, trial: trial.id, value: measureFrequency(trial.point) });
    status = await client.call("status", { study });
  }
  console.log(status.message);
  console.log("frequency =", (await client.call("best", { study })).formula);
} finally {
  client.close();
}
