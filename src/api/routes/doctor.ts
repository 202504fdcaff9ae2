import { Type } from 'typebox';
import { examineSite } from '../../operations/doctor.ts';
import { route } from '../route.ts';

const FindingSchema = Type.Object({
  subject: Type.String(),
  level: Type.Enum(['ok', 'warning', 'fault']),
  detail: Type.String(),
});

export const doctorRoutes = [
  route({
    method: 'post',
    path: '/api/doctor',
    summary: "Check this node's settings, the database, the transports and the sources. No mail is sent.",
    roles: ['admin'],
    everyNode: true,
    response: Type.Object({ findings: Type.Array(FindingSchema) }),
    async handle({ parts }) {
      return { body: { findings: [...(await parts.examineSettings()), ...(await examineSite(parts))] } };
    },
  }),
];
