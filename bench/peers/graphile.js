import { serve } from "./gateway.js";
import { addMany, addOne, held } from "./graphile-queue.js";

serve({ addOne, addMany, held });
