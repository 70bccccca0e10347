-- The four ways to answer a query: the floor, row-level security, and the gateway.
SET client_min_messages = warning;
CREATE EXTENSION ai_gateway;

-- The floor's audit table has the gateway's columns and indexes.
CREATE TABLE public.floor_audit (LIKE ai_gateway.AIG_QueryAudit INCLUDING INDEXES);
ALTER TABLE public.floor_audit ALTER AIG_QueryAudit_ID ADD GENERATED ALWAYS AS IDENTITY;
SELECT format('ALTER TABLE public.floor_audit ALTER %I DROP NOT NULL', attname)
  FROM pg_attribute
 WHERE attrelid = 'public.floor_audit'::regclass AND attnum > 1 AND NOT attisdropped \gexec

CREATE ROLE :"plain" LOGIN IN ROLE pg_read_all_data;
GRANT INSERT ON public.floor_audit TO :"plain";

-- In force only while row security is enabled.
SELECT format('CREATE POLICY north ON adempiere.%s USING (AD_Client_ID IN (10, 0) AND AD_Org_ID IN (110, 111, 112, 113, 0))', name)
  FROM unnest(ARRAY['C_Order', 'C_OrderLine', 'C_BPartner', 'C_Currency']) name \gexec
ALTER VIEW adempiere.RV_Order SET (security_invoker);

SELECT ai_gateway.create_agent(:'agent', 'North Sales', tables => '{*}', calls_per_minute => 2000000000, timeout => '1 min');
